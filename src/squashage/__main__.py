from squashage.cli.main import main

main()

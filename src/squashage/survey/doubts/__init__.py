"""The guesses that were close, each as a question with the command that turns it round."""

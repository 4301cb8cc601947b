"""What `squashage edit` can do. Each changes a project, tries it, and says what it did."""

"""What each record is: by a field, by its URL, or by the table, file or folder that it lies in."""

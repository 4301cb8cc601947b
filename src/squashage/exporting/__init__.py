"""`export`: a graph as tables, for a spreadsheet or a frame."""

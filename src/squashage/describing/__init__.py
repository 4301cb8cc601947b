"""What a graph is made of, as `describe`, the viewer and the monthly check need it."""

"""JSON Schemas: the core classes, induction, refinement and loading."""

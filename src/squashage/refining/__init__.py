"""From drafts and refinements to the finals that a build uses."""

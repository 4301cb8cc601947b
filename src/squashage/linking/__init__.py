"""The three engines that turn values into edges."""

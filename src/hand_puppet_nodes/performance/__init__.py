"""From a performer's hands to goals for a character."""

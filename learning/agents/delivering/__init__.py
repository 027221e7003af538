"""Getting each rule before each agent exactly once."""

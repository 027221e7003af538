"""What `smlearn hook` does at each moment of a session."""

"""Rules in a form that code can test against what an agent does. Tool hooks load this, so it imports little."""

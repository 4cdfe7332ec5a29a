"""`okf hook`: what a host is told at the start of a session, before a prompt and after an edit."""

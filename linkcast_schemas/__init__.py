"""What linkcast is asked and what it answers. The library, the service and the client all use these."""

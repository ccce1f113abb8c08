"""All that uses the network. Nothing here runs unless the user asks."""

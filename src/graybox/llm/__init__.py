"""Language models: finding and loading them, the shared prefix cache, and the local chat back end."""

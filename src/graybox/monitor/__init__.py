"""What scores a unit: probes on states, on words, and on the tool's name."""

"""Grey Box: must a person see this tool call first?"""

__version__ = "0.1.0"

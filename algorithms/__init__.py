"""The toolbox: each algorithm declares its parameters, outputs and help."""

"""The thesis's tables and charts, from the results of sweeps/thesis-*.yaml."""

"""The settings of a store and of a station."""

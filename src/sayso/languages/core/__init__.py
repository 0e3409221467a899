"""The interface, records and resolvers that every language analyzer shares."""

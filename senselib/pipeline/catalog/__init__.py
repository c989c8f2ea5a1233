"""Tables of the session's catalog, which are given as `table:NAME`."""

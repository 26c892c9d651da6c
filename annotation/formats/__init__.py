"""The files that Chainmark reads and writes, as plain records."""

## The TAP suite.

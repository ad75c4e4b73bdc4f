"""From a printer model to a profile: gray balance, the Lab→RGB lattice and the rendering intents."""

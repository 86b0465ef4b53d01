## Measuring a state.

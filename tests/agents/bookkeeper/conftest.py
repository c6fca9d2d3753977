"""The keeper of holdings on a real store and the venues' stand-ins, with no mesh between."""

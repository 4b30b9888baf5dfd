"""The widgets, which `GUI` and `GUILayout` both call."""

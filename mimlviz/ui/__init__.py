"""What views and lessons are built from: state, background work, widgets, the theme and safe HTML."""

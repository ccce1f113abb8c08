"""What every other layer builds on: records, settings, errors, arrays, measures, progress and the cache."""

"""Reading values that another build saved, whose types may have changed since."""

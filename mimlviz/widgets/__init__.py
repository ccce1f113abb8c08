"""Controls and panels. They draw what `experiment` computes, and compute nothing themselves."""

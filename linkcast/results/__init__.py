"""A result, and all that can be made of it: verdict, explanations, report and bundle."""

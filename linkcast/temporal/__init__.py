"""Networks in time layers: forecast the next layer, or complete the last."""

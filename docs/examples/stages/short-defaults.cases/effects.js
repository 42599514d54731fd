const line = next() ? next() : "";

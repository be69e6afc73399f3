"""The keys of an object that are not fields."""

TYPE_KEY = "@type"
UNKNOWN_KEY = "@unknown"

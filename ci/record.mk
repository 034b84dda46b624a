# The streaming JSON parser behind results files.
LIBRARIES += yajl

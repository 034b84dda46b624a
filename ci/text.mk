# Characters and their widths; the fields of a CSV file. libcsv has no pkg-config file.
LIBRARIES += libutf8proc
LINK += -lcsv

# Written by fwkit. Builds the library by itself; a project includes fwkit.mk instead.

include fwkit.mk

.PHONY: all clean

all: $(FWKIT_LIBRARY)

clean:
	rm -rf build

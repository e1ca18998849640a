name: fwkit
build:
  cmake: zephyr

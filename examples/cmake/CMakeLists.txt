cmake_minimum_required(VERSION 3.20)
project(thermometer LANGUAGES C)

add_subdirectory(fwkit)  # written by `fwkit export`

add_executable(app.elf main.c startup.c)
target_compile_options(app.elf PRIVATE -O2 -g -Wall)
target_compile_definitions(app.elf PRIVATE FWKIT_PROFILE)
target_link_libraries(app.elf PRIVATE fwkit)
target_link_options(app.elf PRIVATE
    -nostartfiles --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections
    "-T${CMAKE_CURRENT_SOURCE_DIR}/memory.ld")

fwkit_add_artwork(app.elf dial.svg)
fwkit_add_shader(app.elf night.comp)

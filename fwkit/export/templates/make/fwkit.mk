# Written by fwkit. Do not edit. README.md says how to use it.

FWKIT_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

# hard, softfp or soft, as the rest of the firmware has it; or portable, for the host.
FWKIT_FLOAT_ABI ?= @FLOAT_ABI@
FWKIT_BUILD_DIR ?= $(FWKIT_DIR)/build/$(FWKIT_FLOAT_ABI)
FWKIT_CFLAGS ?= -O2 -g

@CPU_FLAGS@
FWKIT_CPU_FLAGS := $(fwkit_cpu_flags_$(FWKIT_FLOAT_ABI))

# -iquote, so that time.svg's header cannot stand in for <time.h>.
FWKIT_INCLUDES := -I$(FWKIT_DIR)/include -iquote $(FWKIT_DIR)/assets
FWKIT_LIBRARY := $(FWKIT_BUILD_DIR)/libfwkit.a

fwkit_sources :=@SOURCES@
fwkit_shaders :=@SHADERS@

ifeq ($(FWKIT_FLOAT_ABI),portable)
FWKIT_CC ?= cc
FWKIT_AR ?= ar
fwkit_sources += $(fwkit_shaders:%=shaders/portable/%.c)
else ifneq ($(FWKIT_CPU_FLAGS),)
FWKIT_CC ?= arm-none-eabi-gcc
FWKIT_AR ?= arm-none-eabi-ar
fwkit_objects := $(fwkit_shaders:%=$(FWKIT_DIR)/shaders/$(FWKIT_FLOAT_ABI)/%.o)
else
$(error FWKIT_FLOAT_ABI is '$(FWKIT_FLOAT_ABI)', which the exported board cannot have)
endif
fwkit_objects += $(fwkit_sources:%.c=$(FWKIT_BUILD_DIR)/%.o)

# These rules must not become the including Makefile's default goal.
fwkit_default_goal := $(.DEFAULT_GOAL)

$(FWKIT_LIBRARY): $(fwkit_objects) $(FWKIT_DIR)/fwkit.mk
	rm -f $@
	$(FWKIT_AR) qcs $@ $(fwkit_objects)

$(FWKIT_BUILD_DIR)/%.o: $(FWKIT_DIR)/%.c
	@mkdir -p $(dir $@)
	$(FWKIT_CC) $(FWKIT_CPU_FLAGS) -std=c99 -ffunction-sections -fdata-sections $(FWKIT_CFLAGS) \
	    $(FWKIT_INCLUDES) -MMD -MP -c $< -o $@

-include $(fwkit_sources:%.c=$(FWKIT_BUILD_DIR)/%.d)

.DEFAULT_GOAL := $(fwkit_default_goal)

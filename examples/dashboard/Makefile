# `make flash` runs the dashboard on a board; `make PROBE=virtual picture` needs none.
BOARD ?= stm32f469disco
FWKIT ?= fwkit

INPUTS = main.c screen.c readings.c backdrop.svg arrow.svg build/inter.font
# main.c marks what is measured, so the renderer need not.
OPTIONS = --board $(BOARD) $(if $(PROBE),--probe $(PROBE)) --strict -D FWKIT_MEASURED_FRAME=0

.PHONY: flash picture profile

flash: build/inter.font
	$(FWKIT) flash $(INPUTS) $(OPTIONS)

picture: build/inter.font
	$(FWKIT) flash $(INPUTS) $(OPTIONS) -D LAST_STEP=4 --screenshot build/dashboard.png

profile: build/inter.font
	$(FWKIT) profile $(INPUTS) $(OPTIONS) -D LAST_STEP=4

# Digits of equal width keep a number still while it changes.
build/inter.font: characters.txt
	mkdir -p build
	$(FWKIT) convert default-font --weight 600 --feature tnum --chars "$$(cat $<)" -o $@

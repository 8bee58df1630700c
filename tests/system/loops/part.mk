$(BUILD)/tests/system/loops/evidence: $(BUILD)/tests/system/loops/evidence.o $$(call archives,$$(USES_events))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(call libraries,$(USES_events))

test: $(BUILD)/tests/system/loops/evidence

-include $(BUILD)/tests/system/loops/evidence.d

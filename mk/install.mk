PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
# Each is SOURCE:PLACE, with the place under the prefix.
DATA_FILES := $(BUILD)/help.man:share/man/man1/profconv.1 \
	$(BUILD)/help.bash:share/bash-completion/completions/profconv \
	$(BUILD)/help.zsh:share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_profconv \
	$(foreach schema,$(wildcard schemas/*),$(schema):share/profconv/$(notdir $(schema)))

.PHONY: install uninstall deb dist

$(BUILD)/help.%: $(BUILD)/profconv
	@$(EMULATOR) $< help $* >$@

install: $(BUILD)/profconv $(BUILD)/help.man $(BUILD)/help.bash $(BUILD)/help.zsh
	install -D $< '$(ROOT)/bin/profconv'
	@for pair in $(DATA_FILES); do install -Dvm644 "$${pair%:*}" '$(ROOT)'/"$${pair#*:}" || exit; done

uninstall:
	$(RM) '$(ROOT)/bin/profconv'
	@for pair in $(DATA_FILES); do $(RM) -v '$(ROOT)'/"$${pair#*:}"; done
	@$(RM) -d '$(ROOT)/share/profconv'

deb: $(BUILD)/profconv
	@$(INSTALL_PACKAGES) dpkg-dev
	@$(RM) -r $(BUILD)/deb
	@$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/profconv >/dev/null
	@scripts/make-deb $(BUILD) $(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=profconv-$(VERSION)/ -o $(BUILD)/profconv-$(VERSION).tar.gz HEAD

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
# Each is SOURCE:PLACE, with the place under the prefix.
DATA_FILES := $(BUILD)/help.man:share/man/man1/profconv.1 \
	$(BUILD)/help.bash:share/bash-completion/completions/profconv \
	$(BUILD)/help.zsh:share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_profconv \
	$(foreach schema,$(wildcard schemas/*),$(schema):share/profconv/$(notdir $(schema)))

# Those that are in the static file. The first ones' licences ask that their sources go with it.
COPYLEFT_PACKAGES := libc6-dev libdw-dev libiberty-dev libtraceevent-dev
STATIC_PACKAGES = $(COPYLEFT_PACKAGES) libxml2-dev libicu-dev libstdc++6 libzstd-dev zlib1g-dev liblzma-dev \
	libbz2-dev libxxhash-dev libzydis-dev libzycore-dev libncurses-dev libyajl-dev libdeflate-dev libmd-dev
STATIC_NAME := profconv-$(shell uname -m)

.PHONY: install uninstall deb static release dist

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

$(BUILD)/static/kit/profconv.o: $(OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) -r -flinker-output=nolto-rel $^ -o $@
	@strip -g $@

static: $(BUILD)/static/kit/profconv.o
	@$(INSTALL_PACKAGES) $(STATIC_PACKAGES) dpkg-dev g++ icu-devtools
	@CC='$(CC)' scripts/make-static $(BUILD)/static $(STATIC_NAME) $(STATIC_PACKAGES)

# The two install packages, so they take turns.
release:
	@$(MAKE) static
	@$(MAKE) deb
	@$(RM) -r $(BUILD)/release
	@scripts/fetch-sources $(BUILD)/library-sources $(COPYLEFT_PACKAGES)
	@mkdir $(BUILD)/release
	@tar -cf $(BUILD)/release/$(STATIC_NAME)-library-sources.tar -C $(BUILD) library-sources
	@cp $(BUILD)/static/$(STATIC_NAME)* $(BUILD)/profconv_$(VERSION)_*.deb $(BUILD)/release

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=profconv-$(VERSION)/ -o $(BUILD)/profconv-$(VERSION).tar.gz HEAD

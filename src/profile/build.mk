# The page is one file, so that a report needs nothing beside it.
PAGE_SCRIPTS := $(addprefix src/profile/page/,common.js warp.js source.js model.js timeline.js main.js)
$(HOME_DIR)/profile.html: src/profile/page/page.html src/profile/page/page.css $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	sed -e '/<style>/r src/profile/page/page.css' $(foreach file,$(PAGE_SCRIPTS),-e '/<script>/r $(file)') $< >$@

PRODUCTS += $(HOME_DIR)/profile.html

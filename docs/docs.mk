## The manual. `make html` writes the Doxygen reference, with these pages in it, to html/.

EXTRA_DIST += CONTRIBUTING.md

DOXYGEN = doxygen
doc_headers = $(addprefix $(abs_srcdir)/,$(uni20include_HEADERS)) $(nodist_uni20include_HEADERS)
doc_pages = $(wildcard $(addprefix $(abs_srcdir)/,README.md docs/*.md packaging/*.md CONTRIBUTING.md))

html-local: $(nodist_uni20include_HEADERS)
	@command -v $(DOXYGEN) >/dev/null || \
	  { echo 'make html needs Doxygen. Install doxygen, or set DOXYGEN to its path.' >&2; exit 1; }
	$(AM_V_GEN)rm -rf html && \
	DOC_VERSION='$(VERSION)' DOC_SOURCE='$(abs_srcdir)' DOC_PYTHON='$(PYTHON)' \
	DOC_INPUT='$(doc_pages) $(doc_headers)' $(DOXYGEN) $(srcdir)/docs/Doxyfile

clean-local: clean-html
.PHONY: clean-html
clean-html:
	rm -rf html

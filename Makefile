# make && make install && make installcheck work as for any extension.
# make command && make install-command give the command alone, and need no server.
# CONTRIBUTING.md describes the other targets.

PG_CONFIG ?= pg_config
export PG_CONFIG WERROR

EXTENSION = spind
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" spind.control)

sources = $(sort $(foreach dir,$(1),$(wildcard $(dir)/*.cpp $(dir)/*/*.cpp $(dir)/*/*/*.cpp)))
names = $(sort $(basename $(notdir $(wildcard $(1)))))

# The core never sees the server's headers, so one build of it serves every server version.
CORE_SOURCES := $(call sources,src/core)
SERVER_SOURCES := $(call sources,src/pg)
CLI_SOURCES := $(call sources,src/client)
CLI_ASSETS := src/client/help.txt $(filter-out %.cpp %.h,$(wildcard src/client/report/*))
UNIT_SOURCES := $(call sources,test/unit)

# Most of the compiler's time goes into headers, so a folder compiles much faster as one file.
BY_FOLDER ?= src test
# $(call by_folder,DIRECTORIES,SOURCES) replaces the sources below the directories with such files.
# A source for another instruction set stays apart, as it includes the same library differently.
joinable = $(filter-out %_avx2.cpp,$(filter $(addsuffix /%,$(1)),$(2)))
by_folder = $(patsubst %/,build/folders/%.cpp,$(sort $(dir $(joinable)))) $(filter-out $(joinable),$(2))

# GCC 12 gives false -Wrestrict warnings inside std::string.
GCC_FLAGS = $(if $(findstring clang,$(CXX)),,-Wno-restrict)
COMMON_FLAGS = -std=c++20 -Isrc -Wall -Wextra $(GCC_FLAGS) \
	$(if $(filter 1,$(WERROR)),-Werror)
RELEASE_FLAGS = $(COMMON_FLAGS) -g -O2 -fPIC -fstack-protector-strong -fno-omit-frame-pointer \
	$(COPT) $(PG_CXXFLAGS)
CORE_FLAGS = $(RELEASE_FLAGS) -ftree-vectorize -fvisibility=hidden
# Before PostgreSQL 16 PGDLLEXPORT is empty, and hidden visibility would hide the entry points.
SERVER_FLAGS = $(RELEASE_FLAGS) -fvisibility-inlines-hidden -fno-semantic-interposition \
	-fno-strict-aliasing -fwrapv -Wno-register $(SERVER_CPPFLAGS)
SERVER_CPPFLAGS = $(patsubst -I%,-isystem %,$(filter-out -I. -I./,$(CPPFLAGS))) \
	-idirafter scripts/compat -DSPIND_VERSION=\"$(EXTVERSION)\"
CLI_FLAGS = $(COMMON_FLAGS) -g1 -O2 -fPIE -fstack-protector-strong $(COPT) $(PG_CXXFLAGS)
UNIT_FLAGS = $(COMMON_FLAGS) -Itest/unit -g1 -Og -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS \
	-fsanitize=address,undefined -fno-sanitize-recover=all

CORE_OBJS = $(patsubst %.cpp,build/core/%.o,$(call by_folder,$(BY_FOLDER),$(CORE_SOURCES)))
SERVER_OBJS = $(patsubst %.cpp,build/pg$(MAJORVERSION)/%.o,$(call by_folder,$(BY_FOLDER),$(SERVER_SOURCES)))
CLI_OBJS = $(patsubst %.cpp,build/cli/%.o,$(call by_folder,$(BY_FOLDER),$(CLI_SOURCES)))
UNIT_OBJS = $(patsubst %.cpp,build/unit/%.o,$(call by_folder,$(BY_FOLDER),$(UNIT_SOURCES) $(CORE_SOURCES)))

MODULE_big = spind
# PROBE is for measuring the ranking; see bench/accuracy/probe.cpp.
OBJS = $(SERVER_OBJS) $(CORE_OBJS) $(PROBE:%.cpp=build/core/%.o)
SHLIB_LINK = -lstdc++
UPDATES = $(call names,sql/updates/*.sql)
DATA_built = build/spind--$(EXTVERSION).sql $(UPDATES:%=build/spind--%--$(EXTVERSION).sql)
SCRIPTS_built = build/spind
EXTRA_CLEAN = build
override with_llvm = no

TEST_DATABASE_OPTS = --load-extension=spind --encoding=UTF8 --no-locale
REGRESS = $(call names,sql/*.sql)
REGRESS_OPTS = $(TEST_DATABASE_OPTS)
ISOLATION = $(call names,test/specs/*.spec)
ISOLATION_OPTS = $(TEST_DATABASE_OPTS) --inputdir=test
TAP_TESTS = $(call names,test/t/*.pl)

# These targets install what they lack, or need no server, so they must work without PGXS.
STANDALONE_GOALS = test demo bench fit dist deb unit clean \
	command install-command uninstall-command deb-command
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifneq ($(PGXS),)
include $(PGXS)
else ifneq ($(filter-out $(STANDALONE_GOALS),$(or $(MAKECMDGOALS),all)),)
$(error "$(PG_CONFIG) --pgxs" finds no PGXS. Install the server's development files \
	(postgresql-server-dev-NN on Debian) or set PG_CONFIG. \
	To build the command alone, run "make command")
else
clean:
	rm -rf build
endif

# A binary distribution of the server may name a compiler that only its build machine had.
ifeq ($(shell command -v $(firstword $(CXX))),)
CXX = $(if $(shell command -v g++),g++,c++)
endif
COMPILER = $(CXX) $(COPT)
prove_installcheck = scripts/prove.sh $(TAP_TESTS)

# $(call record,TEXT) touches the target only when TEXT differs from the last time.
record = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@

# $(call compile_into,DIRECTORY,NAME_OF_FLAGS)
define compile_into
$(1)/%.o: %.cpp $(1)/flags
	@mkdir -p $$(@D)
	$$(CXX) $$($(2)) -MMD -MP -c -o $$@ $$<
$(1)/flags: FORCE
	$$(call record,$$(CXX) $$($(2)))
endef
$(eval $(call compile_into,build/core,CORE_FLAGS))
$(eval $(call compile_into,build/pg$(MAJORVERSION),SERVER_FLAGS))
$(eval $(call compile_into,build/cli,CLI_FLAGS))
$(eval $(call compile_into,build/unit,UNIT_FLAGS))
-include $(wildcard $(patsubst %.o,%.d,$(OBJS) $(CLI_OBJS) $(UNIT_OBJS)) build/core/bench/accuracy/*.d)

# GCC takes an included source for a header, where it warns of types in an unnamed namespace.
folder_text = printf '%s\n' '\#ifndef __clang__' '\#pragma GCC diagnostic ignored "-Wsubobject-linkage"' '\#endif'; \
	printf '\#include "%s"\n' $(patsubst src/%,%,$(subst test/unit/,,$(call joinable,$*,$(sort $(wildcard $*/*.cpp)))))
$(filter build/folders/%,$(call by_folder,src test,$(CORE_SOURCES) $(SERVER_SOURCES) $(CLI_SOURCES) $(UNIT_SOURCES))): \
build/folders/%.cpp: FORCE
	@mkdir -p $(@D); { $(folder_text); } | cmp -s - $@ || { $(folder_text); } >$@

$(shlib): build/objects
build/objects: FORCE
	$(call record,$(OBJS))

SQL_PARTS = $(wildcard sql/api/*.sql sql/catalog/*.sql)
assemble = mkdir -p $(@D) && awk -f scripts/assemble.awk $< >$@
build/spind--$(EXTVERSION).sql: sql/catalog/install.sql $(SQL_PARTS)
	$(assemble)
build/spind--%--$(EXTVERSION).sql: sql/updates/%.sql $(SQL_PARTS)
	$(assemble)

# libpq's interface is the same in every server version, so only the link depends on which.
libpq_dir = $(shell $(PG_CONFIG) --$(1) 2>/dev/null || pkg-config --variable=$(1) libpq 2>/dev/null)
LIBPQ_INCLUDE := $(addprefix -I,$(call libpq_dir,includedir))
LIBPQ_DIR := $(call libpq_dir,libdir)
$(CLI_OBJS): private CLI_FLAGS += $(LIBPQ_INCLUDE)
LIBPQ = $(LIBPQ_DIR:%=-L%) $(LIBPQ_RPATH) -lpq
LIBPQ_RPATH = $(foreach dir,$(filter-out /usr/lib /usr/lib64 /usr/lib/%-gnu,$(LIBPQ_DIR)),-Wl,-rpath,$(dir))
CLI_LIBS = $(LIBPQ) -lpg_query -lsqlite3 -pthread
build/cli/objects: FORCE
	$(call record,$(CLI_OBJS) $(CORE_OBJS) $(CLI_LIBS))
build/spind: $(CLI_OBJS) $(CORE_OBJS) build/cli/assets.cpp build/cli/objects
	$(CXX) $(CLI_FLAGS) -o $@ $(CLI_OBJS) $(CORE_OBJS) build/cli/assets.cpp $(CLI_LIBS)

# $(call need_headers,FLAGS,HEADER:PACKAGE...) names all that are missing, before anything is compiled.
need_headers = @mkdir -p $(@D); missing=; for pair in $(2); do \
	  $(CXX) $(1) -E -x c++ -include $${pair%:*} /dev/null >/dev/null 2>&1 || \
	    { echo "error: $(CXX) finds no $${pair%:*}" >&2; missing="$$missing $${pair\#*:}"; }; \
	done; [ -z "$$missing" ] || { echo "hint: On Debian, run: sudo apt install$$missing" >&2; exit 1; }; \
	touch $@
$(CLI_OBJS): | build/cli/headers
build/cli/headers: Makefile
	$(call need_headers,$(CLI_FLAGS) $(LIBPQ_INCLUDE),version:g++ libpq-fe.h:libpq-dev \
	  pg_query.h:libpg-query-dev sqlite3.h:libsqlite3-dev xxhash.h:libxxhash-dev)
$(SERVER_OBJS) $(if $(filter all install,$(or $(MAKECMDGOALS),all)),$(CLI_OBJS)): | build/pg$(MAJORVERSION)/headers
build/pg$(MAJORVERSION)/headers: Makefile
	$(call need_headers,$(SERVER_FLAGS),postgres.h:postgresql-server-dev-$(MAJORVERSION))

# Each file becomes a string that is named after it; see src/client/assets.h.
build/cli/assets.cpp: $(CLI_ASSETS) src/client/assets.h spind.control
	@mkdir -p $(@D)
	@{ echo '#include "client/assets.h"'; \
	  echo 'const char spind::client::assets::version[] = "$(EXTVERSION)";'; \
	  $(foreach file,$(CLI_ASSETS), \
	    printf 'const char spind::client::assets::%s[] = R"asset(' $(subst .,_,$(notdir $(file))); \
	    cat $(file); echo ')asset";';) } >$@

install: install-manual
install-manual:
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_DATA) src/client/spind.1 '$(DESTDIR)$(mandir)/man1/'
uninstall: uninstall-client
uninstall-client:
	rm -f '$(DESTDIR)$(mandir)/man1/spind.1' '$(DESTDIR)$(bindir)/spind'

PREFIX ?= /usr/local
command: build/spind
install-command: build/spind
	umask 022 && mkdir -p '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share/man/man1'
	install -m 755 build/spind '$(DESTDIR)$(PREFIX)/bin/'
	install -m 644 src/client/spind.1 '$(DESTDIR)$(PREFIX)/share/man/man1/'
uninstall-command:
	rm -f '$(DESTDIR)$(PREFIX)/bin/spind' '$(DESTDIR)$(PREFIX)/share/man/man1/spind.1'

build/unit/objects: FORCE
	$(call record,$(UNIT_OBJS))
build/unit/run: $(UNIT_OBJS) build/unit/objects
	$(CXX) $(UNIT_FLAGS) -o $@ $(UNIT_OBJS) -lrapidcheck -lgtest_main -lgtest -pthread

RC_PARAMS ?= seed=1
unit: build/unit/run
	RC_PARAMS='$(RC_PARAMS)' $< --gtest_brief=1 $(if $(TESTS),--gtest_filter='$(TESTS)')

# One suite on a throwaway cluster; TESTS picks some of its tests.
suite = +@scripts/with-cluster.sh $(MAKE) -s installcheck \
	REGRESS= ISOLATION= TAP_TESTS= $(1)='$(or $(TESTS),$($(1)))'
regress:
	$(call suite,REGRESS)
isolation:
	$(call suite,ISOLATION)
tap:
	$(call suite,TAP_TESTS)

# The scripts read their options from the environment.  $(value) keeps a "$" in a path as it is.
$(foreach option,DUMP SCHEMA SHARED KEEP,$(eval override export $(option) := $$(value $(option))))
ifneq ($(filter demo bench fit,$(MAKECMDGOALS)),)
MAKEOVERRIDES =
endif
test demo dist deb:
	+@scripts/$@.sh
deb-command:
	+@scripts/deb.sh command
bench:
	+@bench/run.sh
fit:
	+@bench/fit.sh

build/discard: bench/command/discard.cpp
	@mkdir -p $(@D)
	$(CXX) $(COMMON_FLAGS) $(LIBPQ_INCLUDE) -O2 -o $@ $< $(LIBPQ) -pthread

build/tpch: $(wildcard bench/tpch/*.cpp bench/tpch/*.h)
	@mkdir -p $(@D)
	$(CXX) $(COMMON_FLAGS) -O2 -o $@ $(filter %.cpp,$^)

build/kernels: bench/kernels.cpp $(CORE_OBJS)
build/greedy: bench/search/greedy.cpp $(CORE_OBJS)
build/replay: build/core/bench/accuracy/replay.o $(CORE_OBJS)
build/kernels build/greedy build/replay:
	$(CXX) $(CORE_FLAGS) -o $@ $^

print-%:
	@echo '$($*)'

.PHONY: FORCE $(STANDALONE_GOALS) regress isolation tap install-manual uninstall-client
.DELETE_ON_ERROR:

# shellcheck shell=bash
# test/install/ways/bzlmod.sh: a Bazel module depends on the source by a git URL.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

prefix=$(conda_prefix bazel=7)
export JAVA_HOME=$prefix/lib/jvm
bazel=("$prefix/bin/bazel" --batch --nosystem_rc "--output_base=$PWD/../bzlmod_output")
write_bazel_project
cat >MODULE.bazel <<END
bazel_dep(name = "osc")
git_override(module_name = "osc", remote = "file://$REPOSITORY", commit = "$COMMIT")
END

# Stubs stand in for the modules that Bazel itself would take from its registry.
overrides=()
for name in apple_support buildozer platforms protobuf rules_cc rules_java rules_license \
    rules_proto rules_python zlib; do
    cp -r offline "$name"
    echo "module(name = \"$name\")" >"$name/MODULE.bazel"
    overrides+=("--override_module=$name=$PWD/$name")
done
cp -r "$("${bazel[@]}" info --noenable_bzlmod install_base)"/platforms/{cpu,host,os,BUILD} platforms
echo 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")' \
    >>platforms/MODULE.bazel
expect_bazel_project "${bazel[@]}" build --noenable_workspace "--registry=file://$PWD/offline" \
    "${overrides[@]}"

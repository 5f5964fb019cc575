# shellcheck shell=bash
# test/install/ways/python.sh: pip installs the Python package from a git URL, for its tests, and
# from its source distribution.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

need_packages python3-dev python3-numpy python3-setuptools python3-wheel python3-pip \
    python3-venv python3-build python3-mpi4py openmpi-bin
cp "$CHECKOUT"/test/python/*.py "$CHECKOUT/examples/life.py" .

# install_from SOURCE: into a new environment, which it enters.
install_from() {
    /usr/bin/python3 -m venv --clear --system-site-packages --without-pip environment
    PATH=$PWD/environment/bin:$PATH
    python3 -m pip install -q --no-index --no-cache-dir --no-build-isolation "$1"
    expect_output 0 python3 -m osc_rma -n 4 python3 life.py <<<"and 0 are wrong$"
}

install_from "git+file://$REPOSITORY"
expect_output 0 python3 -c 'import osc_rma; print(osc_rma.__version__)' <<<"^$VERSION$"
python3 -m unittest --failfast ranks_*.py
for transport in sm tcp; do
    UCX_TLS=$transport,self "$OSCRUN" -n 3 python3 -X dev -m unittest --failfast ranks_*.py
done
python3 -m unittest jobs.py

git clone -q "$REPOSITORY" source
python3 -m build --sdist --no-isolation --outdir . source
install_from osc?rma-*.tar.gz

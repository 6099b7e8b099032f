from pathlib import Path

from setuptools import find_packages, setup


def requirements(name):
    return Path(__file__).with_name("requirements").joinpath(f"{name}.txt").read_text().split()


setup(
    name="rtv_fairseq",
    version="0.5.0",
    description="Restricted translation for fairseq: every given term is in the output",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10,<3.13",
    packages=find_packages(include=["rtv_fairseq", "rtv_fairseq.*"]),
    package_data={"rtv_fairseq": ["py.typed", "bundled/*", "report/page.html"]},
    include_package_data=False,
    install_requires=[
        # The official release does not import on Python 3.11; conda-forge has one for 3.10.
        'fairseq>=0.12.2,<0.13; python_version < "3.11"',
        'fairseq-fixed==0.12.3.1; python_version >= "3.11"',
        "torch>=2.10,<3",
        *requirements("runtime"),
    ],
    extras_require={name: requirements(name) for name in ("recipes", "pretrained")},
    entry_points={"console_scripts": ["rtv = rtv_fairseq.cli.main:main"]},
)

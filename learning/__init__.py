from learning.old_paths import install

install()

pytest_plugins = ["pytester", "gpubin.pytest_plugin"]

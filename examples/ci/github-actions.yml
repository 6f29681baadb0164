# A job that makes an AOT cache and fails if production would not load it. The runner needs
# klassplan on its PATH, and production.args holds the java arguments that production runs with:
#
#   -XX:AOTCache=app.aot -Xmx8g -XX:+UseG1GC -jar app.jar
name: aot-cache
on: [push, pull_request]

jobs:
  aot-cache:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25

      - name: Build and train
        run: |
          ./mvnw --batch-mode package
          cp target/app.jar app.jar
          java -XX:AOTCacheOutput=app.aot -Xmx8g -XX:+UseG1GC -jar app.jar --warm-up

      # The machine options describe production, not the runner.
      - name: Gate the cache
        run: |
          gate() {
            klassplan check --jdk "$JAVA_HOME" --memory 16g --cores 4 --page-size 4k \
              --verify --max-size 300m --format "$1" -- @production.args
          }
          gate markdown >>"$GITHUB_STEP_SUMMARY" || true
          gate junit >klassplan.xml || true
          gate github

      # size.json is the report of the last release: klassplan size --format json app.aot
      - name: What grew?
        run: |
          klassplan size --baseline size.json --format markdown app.aot >>"$GITHUB_STEP_SUMMARY"
          klassplan check --baseline size.json --max-growth 10% --format github app.aot

      - name: Is there room to grow?
        run: klassplan check --grow 3x --min-headroom 20% --format github app.aot

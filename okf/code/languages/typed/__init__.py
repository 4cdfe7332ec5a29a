"""One engine for the languages whose types are declared: Go, Java and Rust.

A language's `Reader` turns a file into declarations and steps (`forms`). Its `World` says what names mean
under its module system. `Resolver` runs the steps in that world and notes what each one depends on.
"""
